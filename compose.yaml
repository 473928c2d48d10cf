# Two replicas on one PostgreSQL. Not built or run yet: the project's tests have no Docker engine.
#
#   export POSTGRES_PASSWORD=... ASKONCE_ADMIN_TOKEN=...
#   docker compose up --build
#
# The replicas listen on 127.0.0.1:8484 and 127.0.0.1:8485.
services:
  askonce:
    build: .
    deploy:
      replicas: 2
    environment:
      ASKONCE_STORE: postgresql://askonce@postgres/askonce
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      ASKONCE_ADMIN_TOKEN: ${ASKONCE_ADMIN_TOKEN:?choose a token of at least 16 characters}
    ports:
      - 127.0.0.1:8484-8485:8484
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 10m # open streams may take this long to finish

  postgres:
    image: pgvector/pgvector:pg17
    environment:
      POSTGRES_USER: askonce
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=askonce]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
