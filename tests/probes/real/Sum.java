// Threads, a collection, and an exception that the virtual machine takes from a fault.
import java.util.concurrent.atomic.AtomicLong;

public class Sum {
    public static void main(String[] arguments) throws InterruptedException {
        AtomicLong sum = new AtomicLong();
        Thread worker = new Thread() {
            @Override
            public void run() {
                for (int i = 0; i < 20000; i++)
                    sum.addAndGet(Integer.toString(i).length());
            }
        };
        worker.start();
        worker.join();
        System.gc();
        try {
            System.out.println(System.getProperty("absent").length());
        } catch (NullPointerException absent) {
            System.out.println(sum);
        }
    }
}
