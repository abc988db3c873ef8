import java.io.*;

/** Splits each purchase, and writes its day and amount. */
public class Days {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in), 1 << 16);
        try (Writer out = new BufferedWriter(new OutputStreamWriter(System.out), 1 << 16)) {
            for (String line; (line = in.readLine()) != null; ) {
                String[] fields = line.split("\t");
                out.write(fields[1] + "\t" + fields[2] + "\n");
            }
        }
    }
}
