// An array whose size is given at launch, which SPIR-V cannot express.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
__global__ void k(float *o) { extern __attribute__((shared)) float s[]; s[(int)o[1]] = o[2]; o[0] = s[1]; }
