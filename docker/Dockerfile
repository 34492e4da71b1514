# Build it from the checkout's root: docker build --file docker/Dockerfile .
FROM python:3.14-slim-trixie AS build
ARG ACCELERATOR=cpu
ENV PATH=/opt/litrec/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source

# The dependencies come first, so that a change to the code does not fetch them again.
COPY pyproject.toml requirements.txt ./
RUN python -m venv /opt/litrec \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" >needs.txt \
    && if [ "$ACCELERATOR" = cpu ]; then \
        pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$(grep -o '^torch==[0-9.]*' requirements.txt)"; \
    else \
        sed -i 's/^faiss-cpu.*/faiss-gpu==1.15.1/' needs.txt; \
    fi \
    && pip install --constraint requirements.txt --requirement needs.txt
COPY . .
RUN pip install --no-deps .

FROM python:3.14-slim-trixie
# Java runs OPSIN, which reads systematic chemical names.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends default-jre-headless \
    && rm -r /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home litrec \
    && install --directory --owner litrec --mode 700 /data /data/models
COPY --from=build /opt/litrec /opt/litrec
ENV PATH=/opt/litrec/bin:$PATH LITREC_DATA_DIR=/data HF_HOME=/data/models/huggingface PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/litrec
EXPOSE 8000
CMD ["litrec", "serve", "--host", "0.0.0.0"]
