awk 'BEGIN {
  for (n = 1; n <= 30000; n++) {
    client = n % 41
    status = (n % 97 == 0 || (client == 23 && n % 50 == 0)) ? 500 : 200
    printf "client-%d GET /items/%d status=%d bytes=%d\n", client, n, status, client == 7 ? 500 : 812
  }
}' > access.log
