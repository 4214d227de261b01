"""Results in other tools' formats: DICOM images, SEG and reports, meshes, and raw voxels."""
