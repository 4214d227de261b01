"""DICOMweb (PS3.18): `search` is QIDO-RS, `retrieve` is WADO-RS and `store` is STOW-RS."""
