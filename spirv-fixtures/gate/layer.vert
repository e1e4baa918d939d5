#version 450
// A vertex shader needs ShaderViewportIndexLayerEXT for gl_Layer, although the grammar lets Geometry do.
#extension GL_ARB_shader_viewport_layer_array : require
void main() { gl_Position = vec4(0); gl_Layer = gl_InstanceIndex; }
