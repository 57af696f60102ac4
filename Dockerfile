# The CPU build by default. For NVIDIA GPUs: docker build --build-arg TORCH=cu130 .
FROM python:3.11-slim-bookworm

ARG TORCH=cpu
ENV PARLASCOPE_HOME=/data HF_HOME=/data/tmp/huggingface MPLCONFIGDIR=/tmp/matplotlib PIP_NO_CACHE_DIR=1

WORKDIR /source
COPY requirements.txt .
RUN pip install "$(grep '^torch==' requirements.txt)" --index-url "https://download.pytorch.org/whl/$TORCH"
COPY . .
RUN pip install --constraint requirements.txt . \
    && useradd --create-home --uid 1000 parlascope \
    && install --directory --owner parlascope --mode 700 /data

USER parlascope
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health/', timeout=5)"]
CMD ["parlascope", "serve", "--host", "0.0.0.0"]
