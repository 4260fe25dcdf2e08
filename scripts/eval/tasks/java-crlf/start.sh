awk '{ printf "%s\r\n", $0 }' > Seat.java <<'END'
public final class Seat {
    private final String row;
    private final int number;

    public Seat(String row, int number) {
        this.row = row;
        this.number = number;
    }

    public boolean equals(Seat other) {
        return row == other.row && number == other.number;
    }
}
END
