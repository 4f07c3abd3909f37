# From the repository's root:  docker build -f docker/Dockerfile [--build-arg DEVICE=cuda] .
ARG DEVICE=cpu

FROM python:3.12-slim-bookworm AS cpu-libraries
COPY requirements.txt /tmp/
RUN python -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -r /tmp/requirements.txt

FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda-libraries
# CuPy compiles its kernels at run time, against the CUDA headers.
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv cuda-cudart-dev-13-0 \
    && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /tmp/
RUN sed -i 's/^onnxruntime==/onnxruntime-gpu==/' /tmp/requirements.txt \
    && python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir -r /tmp/requirements.txt "cupy-cuda13x==14.3.*"

FROM cpu-libraries AS wheel
COPY . /source
RUN /opt/venv/bin/pip wheel --no-deps --wheel-dir /wheel /source

FROM ${DEVICE}-libraries
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    /opt/venv/bin/pip install --no-cache-dir --no-deps /wheel/*.whl \
    && useradd --uid 10001 --create-home facetrack && install -d -m 700 -o facetrack /data
ENV PATH=/opt/venv/bin:$PATH FACETRACK_DATA=/data
USER facetrack
VOLUME /data
ENTRYPOINT ["facetrack"]
CMD ["serve", "--host", "0.0.0.0"]
