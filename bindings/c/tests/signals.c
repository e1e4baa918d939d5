// The library raises no signal in its caller, and needs none. `signals MODULE` takes a valid module.

#define _POSIX_C_SOURCE 200809L

#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <spirv_mend.h>

static uint32_t words[1 << 16];

static void expect(size_t count, const char *environment, SpirvMendStatus status, const char *text) {
  SpirvMendOptions *options = spirv_mend_options_new();
  spirv_mend_options_set(options, "target-env", environment);
  SpirvMendResult *result = spirv_mend_fix(words, count, options);
  assert(spirv_mend_result_status(result) == status);
  assert(strstr(spirv_mend_result_text(result), text));
  spirv_mend_result_free(result);
  spirv_mend_options_free(options);
}

int main(int argc, char **argv) {
  FILE *file = fopen(argv[argc - 1], "rb");
  size_t count = fread(words, 4, sizeof words / 4, file);
  fclose(file);

  // With these OpNops, the module is more than a pipe holds, and spirv-val ends without reading it.
  for (size_t at = count; at < sizeof words / 4; at++)
    words[at] = 1 << 16;
  signal(SIGPIPE, SIG_DFL);
  expect(sizeof words / 4, "vulkan9", SPIRV_MEND_STATUS_USAGE, "vulkan9");

  signal(SIGCHLD, SIG_IGN);
  expect(count, "spv1.6", SPIRV_MEND_STATUS_OK, "spirv-val passed");
  expect(count, "vulkan1.3", SPIRV_MEND_STATUS_INVALID, "Vulkan");
}
