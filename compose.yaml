x-reknock: &reknock
  build: .
  restart: unless-stopped
  # Longer than a destination's timeout, so that requests in flight can finish.
  stop_grace_period: 30s
  depends_on:
    postgres:
      condition: service_healthy
  environment:
    REKNOCK_DATABASE: postgres://reknock@postgres/reknock
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    REKNOCK_API_KEY: ${REKNOCK_API_KEY:?choose an admin key of 16 characters or more}

services:
  api:
    <<: *reknock
    command: serve --role api
    ports:
      - 127.0.0.1:8080:8080

  worker:
    <<: *reknock
    command: serve --role worker
    deploy:
      replicas: 2

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: reknock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on a socket.
      test: pg_isready --host 127.0.0.1 --username reknock
      interval: 2s
      retries: 30

volumes:
  database:
