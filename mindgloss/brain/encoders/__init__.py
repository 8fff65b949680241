"""The parts of the voxel-wise encoding model."""
