# The full image has the compiler that SQLite needs where it has no prebuilt binary.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci --include=dev && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
COPY --from=build /app/package.json /app/package.json
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN chmod +x /app/dist/bin.cjs && ln -s /app/dist/bin.cjs /usr/local/bin/reknock \
  && install -d -o node -g node /data

USER node
WORKDIR /data
VOLUME /data
ENV REKNOCK_HOST=0.0.0.0
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["reknock"]
CMD ["serve"]
