/* Sums a matrix of 512 x 512 doubles along its rows, or with an argument down its columns. A row is
 * 4,096 bytes, so by columns each of the 262,144 reads misses; by rows one in eight does. */
enum {
    SIZE = 512
};

static _Alignas(64) double matrix[SIZE][SIZE];

int main(int argc, char **argv)
{
    double sum = 0;
    for (int outer = 0; outer < SIZE; outer++)
        for (int inner = 0; inner < SIZE; inner++)
            if (argc > 1)
                sum += matrix[inner][outer];
            else
                sum += matrix[outer][inner];
    return (int)sum;
}
