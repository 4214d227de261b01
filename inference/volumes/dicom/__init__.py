"""DICOM in: files become `instance`s, whose `frames` are put by `sorting` into `stack`s."""
