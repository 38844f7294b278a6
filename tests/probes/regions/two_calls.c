/* One line calls two functions that do the same work. */
enum {
    ROUNDS = 10000
};

static volatile int counter;

static int left(void)
{
    for (int i = 0; i < ROUNDS; i++)
        counter++;
    return 0;
}

static int right(void)
{
    for (int i = 0; i < ROUNDS; i++)
        counter--;
    return 0;
}

int main(void)
{
    return left() + right();
}
