"""Unpaired translation from a virtual or phantom look to a real one: CycleGAN and tempCycleGAN."""
