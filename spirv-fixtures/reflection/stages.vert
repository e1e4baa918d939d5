#version 460
layout(location = 0) in vec3 position;
layout(location = 1) in ivec2 cell;
layout(location = 2) in mat3x4 bones;
layout(location = 0) out Surface { vec3 normal; vec2 uv; } surface;
layout(location = 4) flat out uint ids[2];

void main() {
    gl_Position = bones * position + gl_VertexIndex;
    surface.uv = cell;
    ids[0] = 1;
}
