# poiweb for a team. docs/running.md says what to put in .env.
x-poiweb: &poiweb
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://poiweb:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/poiweb
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    POIWEB_URL: ${POIWEB_URL:-http://localhost:8000}
    POIWEB_LOG: json
  volumes:
    - data:/data

x-worker: &worker
  <<: *poiweb
  # People wait on the web server, so it gets the processor first.
  cpu_shares: 128
  depends_on:
    web:  # which migrates
      condition: service_healthy

x-trainer: &trainer
  <<: *worker
  command: [poiweb, work, gpu]
  cpu_shares: 2  # the least, so that training gives way to the web server and the database
  healthcheck:
    test: [CMD, poiweb, work, gpu, --check]
    interval: 60s
    timeout: 30s

services:
  web:
    <<: *poiweb
    command: [poiweb, serve, --host, 0.0.0.0, --port, "8000", --no-workers, --web-processes, "2"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:8000/healthz")
      interval: 5s
      timeout: 5s
      start_period: 10m
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  worker:
    <<: *worker
    command: [poiweb, work, celery]
    healthcheck:
      test: [CMD, poiweb, work, celery, --check]
      interval: 60s
      timeout: 30s

  trainer: *trainer

  gpu-trainer:
    <<: *trainer
    profiles: [gpu]
    build:
      context: .
      args:
        TORCH_INDEX: https://pypi.org/simple
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: poiweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, which the temporary server of a first start does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, poiweb]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    user: redis
    # It keeps nothing: jobs live in the database, and a lost message is sent again.
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

volumes:
  data:
  postgres:
