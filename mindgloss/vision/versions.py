"""Version numbers of the stages that can take hours.

They stand in for a hash of the code. Raise one whenever the same pictures and settings would give
another output, as every study then makes that output again. tests/pipeline/test_versions.py holds
fixed outputs for each number.
"""

INDEX = 1
FEATURES = 1
