# From the root of the checkout:
#   docker build -f deploy/Dockerfile -t plait .
#   docker run --init -p 127.0.0.1:8765:8765 -e PLAIT_TOKEN -v plait:/data plait
FROM python:3.12-slim-bookworm

# --build-arg PACKAGES="chromium fonts-noto-cjk" adds the browser.
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $PACKAGES \
        && rm -rf /var/lib/apt/lists/*; \
    fi

COPY . /src
RUN pip install --no-cache-dir "/src[all]" && rm -rf /src \
    && useradd --system --create-home --home-dir /data plait

USER plait
ENV XDG_CONFIG_HOME=/data XDG_DATA_HOME=/data PLAIT_STATE_DIR=/data/plait
VOLUME /data
EXPOSE 8765
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8765/healthz')"]
ENTRYPOINT ["plait"]
CMD ["serve", "--host", "0.0.0.0"]
