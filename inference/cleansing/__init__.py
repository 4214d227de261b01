"""Which frames are unfit to train on, and why: `tagger` suggests, and the rest serves people."""
