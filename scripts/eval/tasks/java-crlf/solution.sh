echo 'public record Seat(String row, int number) {}' | awk '{ printf "%s\r\n", $0 }' > Seat.java
