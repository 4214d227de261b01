# From the repository's root: docker build -f deploy/Dockerfile -t viscera .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
RUN python -m venv /opt/viscera
COPY . .
RUN /opt/viscera/bin/pip install --no-cache-dir --constraint requirements.txt ".[hospital]"

FROM python:3.11-slim-bookworm
# NVIDIA's Vulkan driver comes from the host, and needs libEGL and libXext to load.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libvulkan1 mesa-vulkan-drivers libegl1 libxext6 \
    fonts-dejavu-core fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home viscera \
    && install -d -o viscera -m 700 /data /files
COPY --from=build /opt/viscera /opt/viscera
ENV PATH=/opt/viscera/bin:$PATH VISCERA_DATA=/data NVIDIA_DRIVER_CAPABILITIES=compute,graphics,utility,video
USER viscera
EXPOSE 8000
ENTRYPOINT ["viscera"]
CMD ["serve", "--host", "0.0.0.0"]
