// Null, junk and threads. `misuse MODULE` takes a module that needs a rule for `llvm.unheard.of`.

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <spirv_mend.h>

static uint32_t words[1 << 12];
static size_t count;

static void expect(SpirvMendResult *result, SpirvMendStatus status, const char *text) {
  assert(spirv_mend_result_status(result) == status);
  assert(strstr(spirv_mend_result_text(result), text));
  const char *verdict = status == SPIRV_MEND_STATUS_OK ? "\"ok\": true" : "\"ok\": false";
  assert(strstr(spirv_mend_result_json(result), verdict));
  assert(status == SPIRV_MEND_STATUS_OK || !spirv_mend_result_words(result));
  spirv_mend_result_free(result);
}

static void null_and_junk(void) {
  const uint32_t junk[] = {1, 2, 3, 4, 5, 6};
  expect(spirv_mend_fix(NULL, 6, NULL), SPIRV_MEND_STATUS_USAGE, "null");
  expect(spirv_mend_check(NULL, 0, NULL), SPIRV_MEND_STATUS_USAGE, "null");
  expect(spirv_mend_fix(words, SIZE_MAX, NULL), SPIRV_MEND_STATUS_USAGE, "more than memory");
  expect(spirv_mend_fix(words, 0, NULL), SPIRV_MEND_STATUS_MALFORMED, "empty");
  expect(spirv_mend_fix(words, count - 1, NULL), SPIRV_MEND_STATUS_MALFORMED, "truncated");
  expect(spirv_mend_check(junk, 6, NULL), SPIRV_MEND_STATUS_MALFORMED, "not SPIR-V");

  assert(spirv_mend_options_set(NULL, "strip", "debug") == SPIRV_MEND_STATUS_USAGE);
  assert(spirv_mend_result_status(NULL) == SPIRV_MEND_STATUS_USAGE);
  assert(!spirv_mend_result_words(NULL) && !spirv_mend_result_word_count(NULL));
  assert(!*spirv_mend_result_text(NULL) && !*spirv_mend_result_json(NULL));
  spirv_mend_options_free(NULL);
  spirv_mend_result_free(NULL);
}

static void a_wrong_option_is_not_forgotten(const char *name, const char *value, const char *why) {
  SpirvMendOptions *options = spirv_mend_options_new();
  assert(spirv_mend_options_set(options, name, value) == SPIRV_MEND_STATUS_USAGE);
  assert(spirv_mend_options_set(options, "strip", "debug") == SPIRV_MEND_STATUS_USAGE);
  expect(spirv_mend_fix(words, count, options), SPIRV_MEND_STATUS_USAGE, why);
  spirv_mend_options_free(options);
}

static void *fix_and_check(void *options) {
  for (int round = 0; round < 5; round++) {
    expect(spirv_mend_check(words, count, options), SPIRV_MEND_STATUS_INVALID, "cures this");
    SpirvMendResult *fixed = spirv_mend_fix(words, count, options);
    const uint32_t *mended = spirv_mend_result_words(fixed);
    expect(spirv_mend_check(mended, spirv_mend_result_word_count(fixed), options),
           SPIRV_MEND_STATUS_OK, "");
    expect(fixed, SPIRV_MEND_STATUS_OK, "folded llvm.unheard.of");
  }
  return NULL;
}

int main(int argc, char **argv) {
  FILE *file = fopen(argv[argc - 1], "rb");
  count = fread(words, 4, sizeof words / 4, file);
  fclose(file);

  null_and_junk();
  a_wrong_option_is_not_forgotten("strip", "all", "expected hints, nonsemantic, debug or unused");
  a_wrong_option_is_not_forgotten("\x1b[2J", "", "`\\u{1b}[2J`");
  a_wrong_option_is_not_forgotten("erase", "\xff", "not UTF-8");
  a_wrong_option_is_not_forgotten(NULL, NULL, "null");
  expect(spirv_mend_fix(words, count, NULL), SPIRV_MEND_STATUS_UNSUPPORTED, "kernel `k`");

  SpirvMendOptions *options = spirv_mend_options_new();
  spirv_mend_options_set(options, "fold", "llvm.unheard.of=7");
  spirv_mend_options_set(options, "validate", "off");
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    assert(pthread_create(&threads[i], NULL, fix_and_check, options) == 0);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);
  spirv_mend_options_free(options);
  puts(spirv_mend_version());
}
