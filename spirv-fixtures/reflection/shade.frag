#version 460
layout(early_fragment_tests) in;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(binding = 0, input_attachment_index = 0) uniform subpassInput below;
layout(binding = 1) uniform samplerCube sky;

void main() {
    colour = subpassLoad(below) + texture(sky, uv.xyy) + gl_FragCoord;
}
