FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 WEBIE_HOME=/data

COPY . /source
RUN pip install -c /source/requirements.lock "/source[cluster,parquet,web]" \
    && useradd --uid 1000 webie && install -d -o webie /data

USER webie
WORKDIR /data
ENTRYPOINT ["webie"]
CMD ["--help"]
