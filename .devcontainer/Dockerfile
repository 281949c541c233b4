FROM python:3.15
RUN useradd --create-home --shell /bin/bash developer \
    && install --directory --owner developer /workspaces/rhsac
USER developer
RUN python -m venv /home/developer/venv
ENV PATH=/home/developer/venv/bin:$PATH

# Numba's cache is keyed by source directory, so compile at the path where the checkout is mounted.
WORKDIR /workspaces/rhsac
COPY --chown=developer pyproject.toml constraints.txt README.md _config.yml _toc.yml ./
COPY --chown=developer rhsac rhsac
RUN pip install --no-cache-dir --constraint constraints.txt --editable ".[test]"

# It is also keyed by CPU model, and the image can run on another host than built it.
ENV NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/home/developer/.cache/rhsac/kernels
RUN rhsac precompile
