# Not built or run yet: the project's tests have no Docker engine.
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /build/
COPY src /build/src
RUN pip install --no-cache-dir "/build[bedrock,opensearch,postgres,redis]" && rm -r /build

# With the models in the image, a replica starts without the network.
ENV ASKONCE_MODELS=/models
RUN HF_HOME=/tmp/hub askonce download && chmod -R a+rX /models && rm -rf /tmp/hub

RUN useradd --create-home --uid 10001 askonce && install -d -o askonce /data
USER 10001
WORKDIR /data
ENV ASKONCE_HOST=0.0.0.0 ASKONCE_STORE=/data/cache.db
EXPOSE 8484
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8484/healthz', timeout=5)"]
ENTRYPOINT ["askonce"]
CMD ["serve"]
