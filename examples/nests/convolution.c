#include <stdint.h>

/* A quantised 3 by 3 convolution. The channels of a pixel lie side by side, and the input has a border of one pixel. */
void convolve(int height, int width, int inputs, int outputs, const int8_t *image, const int8_t *weights, int32_t *result) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int o = 0; o < outputs; o++) {
        int32_t sum = 0;
        for (int dy = 0; dy < 3; dy++)
          for (int dx = 0; dx < 3; dx++)
            for (int c = 0; c < inputs; c++)
              sum += image[((y + dy) * (width + 2) + x + dx) * inputs + c] * weights[((dy * 3 + dx) * inputs + c) * outputs + o];
        result[(y * width + x) * outputs + o] = sum;
      }
}
