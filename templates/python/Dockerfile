FROM python:3.15-slim
WORKDIR /srv
COPY requirements.txt ./
RUN pip install --no-cache-dir --only-binary=:all: -r requirements.txt
COPY . .
ENV HOST=0.0.0.0 PORT=3000
EXPOSE 3000
USER nobody
CMD ["python3", "-m", "app"]
