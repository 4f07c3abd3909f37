// Backend.sample for a whole batch: one block a face, one thread a sample.
// The pyramid is not stored. A pixel of a reduced level is averaged from the frame when needed.

struct Plane {
    const unsigned char* pixels;
    long long width, height;
};

__device__ float reduced_pixel(Plane plane, int factor, int column, int row) {
    int width = plane.width, height = plane.height;
    int left = min(max(column, 0), max(width / factor, 1) - 1) * factor;
    int top = min(max(row, 0), max(height / factor, 1) - 1) * factor;
    int right = min(left + factor, width), bottom = min(top + factor, height);
    unsigned int sum = 0;
    for (int y = top; y < bottom; ++y)
        for (int x = left; x < right; ++x) sum += plane.pixels[(long long)y * width + x];
    return (float)sum / ((right - left) * (bottom - top));
}

extern "C" __global__ void sample_patches(
    const Plane* planes, const float* warps, int size, float closest_step, float* patches
) {
    int face = blockIdx.x;
    Plane plane = planes[face];
    float a = warps[4 * face], b = warps[4 * face + 1];
    int factor = 1;
    while (factor < 4096 && sqrtf(a * a + b * b) / size >= 2 * factor * closest_step) factor *= 2;

    for (int index = threadIdx.x; index < size * size; index += blockDim.x) {
        float u = (index % size + 0.5f) / size - 0.5f, v = (index / size + 0.5f) / size - 0.5f;
        float x = (a * u - b * v + warps[4 * face + 2]) / factor - 0.5f;
        float y = (b * u + a * v + warps[4 * face + 3]) / factor - 0.5f;
        int column = (int)floorf(x), row = (int)floorf(y);
        float right = x - column, down = y - row;
        float upper = (1 - right) * reduced_pixel(plane, factor, column, row)
            + right * reduced_pixel(plane, factor, column + 1, row);
        float lower = (1 - right) * reduced_pixel(plane, factor, column, row + 1)
            + right * reduced_pixel(plane, factor, column + 1, row + 1);
        patches[(long long)face * size * size + index] = (1 - down) * upper + down * lower;
    }
}
