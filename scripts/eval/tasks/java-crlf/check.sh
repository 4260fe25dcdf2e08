awk '!/\r$/ { exit 1 }' Seat.java
cat > Check.java <<'END'
public class Check {
    public static void main(String[] args) {
        var seats = new java.util.HashSet<Seat>();
        for (String row : "A A B".split(" ")) seats.add(new Seat(row, 1));
        seats.add(new Seat("A", 2));
        assert seats.size() == 3 && !new Seat("A", 1).equals((Object) null);
    }
}
END
javac Check.java Seat.java
java -ea Check
