# The environment server. No Docker engine has built this file: the manual lists it as untested.
#
#   docker build --tag sixtries .
#   docker run --publish 127.0.0.1:8080:8080 --env SIXTRIES_TOKEN=... sixtries

FROM python:3.11-slim

WORKDIR /app
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY src src
RUN pip install --no-cache-dir --constraint constraints.txt ".[serve]" && useradd --create-home player

USER player
EXPOSE 8080
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
ENTRYPOINT ["sixtries", "serve", "--host", "0.0.0.0"]
