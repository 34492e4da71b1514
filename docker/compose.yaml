# See docs/server.md. `./make-env URL` writes the .env file that this needs.
name: litrec

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]
  logging: { driver: local }

x-litrec: &litrec
  <<: *service
  image: litrec:cpu
  pull_policy: never
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgres://litrec:${POSTGRES_PASSWORD:?run ./make-env first}@postgres/litrec
    REDIS_URL: redis://:${REDIS_PASSWORD:?run ./make-env first}@redis/0
    # The port is open to this host alone, whose proxy arrives from Docker's gateway.
    LITREC_TRUSTED_PROXY: "*"
  # Shared only to spare each container the download.
  volumes: ["models:/data/models"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  healthcheck:
    test: [CMD-SHELL, 'find "$$LITREC_DATA_DIR/heartbeat" -mmin -1 | grep -q .']
    start_period: 2m

x-web: &web
  command: [litrec, serve, --no-workers, --host, 0.0.0.0]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import http.client as h; c = h.HTTPConnection("127.0.0.1", 8000); c.request("GET", "/health"); assert c.getresponse().status == 200
    start_period: 2m

x-gpu: &gpu
  profiles: [gpu]
  image: litrec:gpu
  deploy:
    resources:
      reservations:
        devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

services:
  web:
    <<: [*web, *litrec]
    build: { context: .., dockerfile: docker/Dockerfile }
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["web:/data", "models:/data/models"]

  worker-quick:
    <<: *litrec
    command: [litrec, worker, --queue, quick]

  worker-imports:
    <<: *litrec
    command: [litrec, worker, --queue, imports]

  worker-stages:
    <<: *litrec
    command: [litrec, worker, --queue, stages]

  scheduler:
    <<: *litrec
    command: [litrec, scheduler]

  web-gpu:
    <<: [*gpu, *web, *litrec]
    build: { context: .., dockerfile: docker/Dockerfile, args: { ACCELERATOR: gpu } }
    ports: ["127.0.0.1:8001:8000"]
    volumes: ["web-gpu:/data", "models:/data/models"]

  worker-gpu:
    <<: [*gpu, *litrec]
    command: [litrec, worker, --queue, stages]

  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    shm_size: 1gb
    environment:
      POSTGRES_USER: litrec
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./make-env first}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which is closed while the image sets up a new database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, litrec]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run ./make-env first}
    command: [sh, -c, 'exec redis-server --appendonly yes --requirepass "$$REDISCLI_AUTH"']
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  models:
  postgres:
  redis:
  web:
  web-gpu:
