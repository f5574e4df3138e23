# A shop on one machine, with HTTPS. docs/shop/production.md says what to put in .env.

x-shop: &shop
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  env_file:
    - path: .env
      format: raw # Otherwise a $ in a password or a key is expanded.
  environment:
    DATABASE_URL: postgres://shop:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/shop
    REDIS_URL: redis://redis/0
    # Docker's own networks. Only the proxy has ports open to the outside.
    FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    PORT: "8000"
    SHOP_DATA_DIR: /data
  volumes: [shop:/data]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${SHOP_URL:?Set SHOP_URL in .env} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

  web:
    <<: *shop
    command: serve --host 0.0.0.0 --workers ${WEB_CONCURRENCY:-2}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 60s

  worker:
    <<: *shop
    command: worker

  beat:
    <<: *shop
    command: beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U shop
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  certificates:
  postgres:
  shop:
