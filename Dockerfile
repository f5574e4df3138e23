FROM python:3.11-slim-trixie

# For `shopclerk backup` and `restore`. It must be no older than the database's server.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home shop \
    && install -d -o shop -m 700 /data

COPY . /src
RUN pip install --no-cache-dir -c /src/requirements.txt "/src[shop,anthropic,s3]"

USER shop
WORKDIR /data
RUN python -m agentcore fetch
ENV SHOP_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["shopclerk"]
CMD ["serve", "--host", "0.0.0.0"]
