name: holdpoint

x-holdpoint: &holdpoint
  build: .
  init: true
  restart: unless-stopped
  # Longer than HOLDPOINT_DRAIN_MS, so that calls under way can finish.
  stop_grace_period: 35s
  # Model keys, and the variables that agent files name.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://holdpoint:${POSTGRES_PASSWORD:?see .env.example}@postgres/holdpoint
    REDIS_URL: redis://:${REDIS_PASSWORD:?see .env.example}@redis
    HOLDPOINT_SECRET_KEY: ${HOLDPOINT_SECRET_KEY:?see .env.example}
    HOLDPOINT_AGENTS: /app/agents
    HOLDPOINT_WORKER_PORT: 4001
    HOST: 0.0.0.0
    PORT: 4000
    # The example agent cannot write beside its own files here.
    REFUNDS_LEDGER: /home/node/ledger.jsonl
  volumes:
    - ${HOLDPOINT_AGENTS:-./examples/agents}:/app/agents:ro
    - home:/home/node
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 5
  start_period: 30s

services:
  api:
    <<: *holdpoint
    command: [api]
    ports: ['127.0.0.1:${PORT:-4000}:4000']
    healthcheck:
      <<: *checks
      test: node -e "fetch('http://127.0.0.1:4000/ready').then((r) => process.exit(+!r.ok))"

  worker:
    <<: *holdpoint
    command: [worker]
    deploy: { replicas: 2 }
    healthcheck:
      <<: *checks
      test: node -e "fetch('http://127.0.0.1:4001/health').then((r) => process.exit(+!r.ok))"

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: holdpoint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see .env.example}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *checks
      # Over TCP, because the server that initializes the data answers on the socket too.
      test: pg_isready --host 127.0.0.1 --username holdpoint

  # It saves nothing: PostgreSQL holds all that is needed to fill it again.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, '', --requirepass, '${REDIS_PASSWORD:?see .env.example}']
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see .env.example}
    healthcheck:
      <<: *checks
      test: redis-cli ping | grep -q PONG

volumes:
  home:
  postgres:
