# conda env create -f environment.yml
# pyproject.toml lists the packages, and constraints.txt pins their versions.
name: rhsac
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[lab]
