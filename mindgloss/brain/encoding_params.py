"""Settings of the voxels' models."""

from pydantic import Field, PositiveInt

from mindgloss.core.schema import Schema


class EncoderParams(Schema):
    """The settings of `VoxelEncoder`."""

    penalties: PositiveInt = 15  # on a logarithmic grid from 1e-3 to 1e4
    neighbours: float = Field(0.0, ge=0, lt=1)  # the share of training data from touching voxels
    voxels: PositiveInt = 4000  # at most, for identification; those that are predicted best


class EncodingParams(EncoderParams):
    """The same, and how the model is scored."""

    permutations: PositiveInt = 19  # refits under the null; fewer than 19 are raised to that
    fdr: float = Field(0.05, gt=0, lt=1)
    partition: bool = True  # also fit without each space, for its unique and shared variance
