# POSTGRES_PASSWORD=... docker compose up. docs/deployment.md explains the rest.
x-parlascope: &parlascope
  build:
    context: .
    args:
      TORCH: ${TORCH:-cpu}
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://parlascope:${POSTGRES_PASSWORD:?choose a password of letters and digits}@postgres/parlascope
    REDIS_URL: redis://redis
    PARLASCOPE_URL: ${PARLASCOPE_URL:-http://127.0.0.1:8000}
    # The port is published on this machine only, so nothing but its own proxy can reach it.
    PARLASCOPE_PROXY: "*"
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *parlascope
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *parlascope
    command: [parlascope, worker]
    healthcheck:
      disable: true

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: parlascope
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password of letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, parlascope]
      interval: 5s

  # It needs no volume: a lost message is sent again from the job's row.
  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  postgres:
