# The local backends, for a Ray node or `gui-gym serve`. See docs/scale.md.
FROM python:3.14-slim-bookworm

# Ray's autoscaler needs these to set workers up.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openssh-client procps rsync \
    && rm -rf /var/lib/apt/lists/*

ARG EXTRAS=miniwob,office,api,ray,serve
WORKDIR /opt/gui-gym
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY gui_gym gui_gym
RUN pip install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]" \
    && gui-gym setup \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /root
CMD ["gui-gym", "doctor"]
