#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 7, local_size_y = 4) in;

layout(constant_id = 0) const int OFFSET = -3;
layout(constant_id = 1) const float SCALE = 0.5;
layout(constant_id = 2) const bool IS_FAST = true;
layout(constant_id = 3) const uint TAPS = 5;

layout(push_constant) uniform Launch {
    uint count;
    layout(offset = 16) vec3 origin;
    uint64_t seed;
} launch;

layout(set = 0, binding = 0) readonly buffer Source { vec4 head; float16_t values[]; } source;
layout(set = 0, binding = 1) writeonly buffer Sink { float results[]; };
layout(set = 0, binding = 2) buffer Counters { uint hits; uint weights[TAPS]; } counters[3];
layout(set = 1, binding = 0) uniform Camera { mat4 view; layout(row_major) mat2x3 lens; } camera;
layout(set = 1, binding = 1) uniform sampler2DArray layers[];
layout(set = 1, binding = 2) uniform utexture3D volume;
layout(set = 1, binding = 3) uniform sampler nearest;
layout(set = 2, binding = 0, r32i) uniform writeonly iimage2D marks;
layout(set = 2, binding = 1) uniform samplerBuffer table;

void main() {
    uint i = gl_GlobalInvocationID.x;
    float value = float(source.values[int(i) + OFFSET]) * SCALE + launch.origin.x + camera.view[0].x;
    value += textureLod(layers[i], vec3(0), 0).x + texelFetch(table, 0).x;
    value += textureLod(usampler3D(volume, nearest), vec3(0), 0).x;
    if (IS_FAST) imageStore(marks, ivec2(i), ivec4(counters[1].hits++));
    results[i] = value;
}
