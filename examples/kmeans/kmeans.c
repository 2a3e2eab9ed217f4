/* k-means by Lloyd's algorithm (Lloyd 1982) on points that are spread over the ranks.
 *
 *     mpirun -np 4 kmeans points.txt 3 checkpoint_dir=saved
 *
 * The file has "x y" on each line, and its first k points are the first centres. Launched again after a
 * crash, on any number of ranks, the job carries on from its last iteration. */
#include <rabit/c_api.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
    mostClusters = 64,
    mostIterations = 1000
};

typedef struct
{
    double x, y;
} Point;

typedef struct
{
    int clusters;
    int settled;
    Point centres[mostClusters];
} Model;

typedef struct
{
    Model model;
    Point* points;
    size_t count;

    /* For each cluster, the sums of x and y and the number of its points. */
    double sums[mostClusters][3];
} Work;

static void stop(const char* subject, const char* cause)
{
    fprintf(stderr, "kmeans: %s: %s\n", subject, cause);
    exit(1);
}

/* Each rank keeps every nth point. */
static void readPoints(const char* name, Work* work)
{
    FILE* file = fopen(name, "r");
    if (file == NULL)
    {
        stop(name, "cannot open it");
    }
    size_t capacity = 0;
    long line = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count is checked
    for (Point point; fscanf(file, "%lf %lf", &point.x, &point.y) == 2; ++line)
    {
        if (line < work->model.clusters)
        {
            work->model.centres[line] = point;
        }
        if (line % RabitGetWorldSize() != RabitGetRank())
        {
            continue;
        }
        if (work->count == capacity)
        {
            capacity = 2 * capacity + 1024;
            Point* larger = realloc(work->points, capacity * sizeof point);
            if (larger == NULL)
            {
                stop(name, "out of memory");
            }
            work->points = larger;
        }
        work->points[work->count++] = point;
    }
    if (!feof(file) || line < work->model.clusters)
    {
        stop(name, "expected at least k lines, each of two numbers");
    }
    fclose(file);
}

static double squaredDistance(Point a, Point b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static void assignPoints(void* argument)
{
    Work* work = argument;
    const Point* centres = work->model.centres;
    memset(work->sums, 0, sizeof work->sums);
    for (size_t i = 0; i < work->count; ++i)
    {
        const Point point = work->points[i];
        int nearest = 0;
        for (int k = 1; k < work->model.clusters; ++k)
        {
            nearest =
                squaredDistance(point, centres[k]) < squaredDistance(point, centres[nearest]) ? k : nearest;
        }
        work->sums[nearest][0] += point.x;
        work->sums[nearest][1] += point.y;
        work->sums[nearest][2] += 1;
    }
}

static void moveCentres(Work* work)
{
    work->model.settled = 1;
    for (int k = 0; k < work->model.clusters; ++k)
    {
        const double* sum = work->sums[k];
        if (sum[2] > 0)
        {
            const Point centre = {sum[0] / sum[2], sum[1] / sum[2]};
            work->model.settled &= squaredDistance(centre, work->model.centres[k]) == 0;
            work->model.centres[k] = centre;
        }
    }
}

int main(int argc, char** argv)
{
    static Work work;
    const int clusters = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (clusters < 1 || clusters > mostClusters)
    {
        stop("usage", "kmeans FILE K [checkpoint_dir=PATH], with K from 1 to 64");
    }
    RabitInit(argc, argv);
    work.model.clusters = clusters;
    readPoints(argv[1], &work);

    char* saved = NULL;
    rbt_ulong bytes = 0;
    const int resumed = RabitLoadCheckPoint(&saved, &bytes, NULL, NULL);
    if (resumed > 0)
    {
        if (bytes != sizeof work.model || memcmp(saved, &clusters, sizeof clusters) != 0)
        {
            stop("checkpoint", "it belongs to another problem");
        }
        memcpy(&work.model, saved, bytes);
    }
    while (!work.model.settled && RabitVersionNumber() < mostIterations)
    {
        const int doubles = 7;
        const int sum = 2;
        RabitAllreduce(work.sums, 3 * (size_t)clusters, doubles, sum, assignPoints, &work);
        moveCentres(&work);
        RabitCheckPoint((const char*)&work.model, sizeof work.model, NULL, 0);
    }
    if (RabitGetRank() == 0)
    {
        printf("iterations %d to %d\n", resumed, RabitVersionNumber());
        for (int k = 0; k < clusters; ++k)
        {
            printf("centre %.17g %.17g\n", work.model.centres[k].x, work.model.centres[k].y);
        }
    }
    free(work.points);
    RabitFinalize();
    return 0;
}
