# What builds, tests and checks the Python package.
channels: [conda-forge]
dependencies:
  - python=3.13
  - auditwheel
  - ipykernel
  - ml_dtypes
  - mypy=1.20
  - nanobind
  - nbclient
  - nbformat
  - numpy
  - pandas
  - pandas-stubs
  - patchelf
  - pip
  - pytest
  - python-build
  - pytorch-cpu
  - scikit-build-core
  - triton=3.6
