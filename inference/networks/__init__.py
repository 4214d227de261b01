"""Networks that several tasks share: ImageNet backbones, and a U-Net that runs live on a CPU."""
