// Mends a SPIR-V module, as `spirv-mend fix IN -o OUT` does.
//
//   cc fix.c $(pkg-config --cflags --libs spirv-mend) -o fix
//   ./fix IN OUT [OPTION VALUE]...

#include <stdio.h>
#include <stdlib.h>

#include <spirv_mend.h>

// Returns null after saying why the file gives no words.
static uint32_t *read_words(const char *path, size_t *count) {
  FILE *file = fopen(path, "rb");
  long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  uint32_t *words = size < 0 ? NULL : (uint32_t *)malloc((size_t)size + 1);
  *count = (size_t)size / 4;
  int is_read = words && fseek(file, 0, SEEK_SET) == 0 && fread(words, 4, *count, file) == *count;
  if (!is_read)
    perror(path);
  else if (size % 4 != 0)
    fprintf(stderr, "%s: not a SPIR-V module: it ends inside a word\n", path);
  if (file)
    fclose(file);
  if (is_read && size % 4 == 0)
    return words;
  free(words);
  return NULL;
}

static int write_words(const char *path, const uint32_t *words, size_t count) {
  FILE *file = fopen(path, "wb");
  int is_written = file && fwrite(words, 4, count, file) == count;
  if (file && fclose(file) == 0 && is_written)
    return 1;
  perror(path);
  return 0;
}

int main(int argc, char **argv) {
  if (argc < 3 || argc % 2 == 0) {
    fputs("usage: fix IN OUT [OPTION VALUE]...\n", stderr);
    return 2;
  }
  size_t count;
  uint32_t *words = read_words(argv[1], &count);
  if (!words)
    return 1;

  // A wrong option fails the call below, whose text then tells the reason.
  SpirvMendOptions *options = spirv_mend_options_new();
  for (int i = 3; i < argc; i += 2)
    spirv_mend_options_set(options, argv[i], argv[i + 1]);

  SpirvMendResult *result = spirv_mend_fix(words, count, options);
  fprintf(stderr, "%s\n", spirv_mend_result_text(result));
  int is_done =
      spirv_mend_result_status(result) == SPIRV_MEND_STATUS_OK &&
      write_words(argv[2], spirv_mend_result_words(result), spirv_mend_result_word_count(result));

  spirv_mend_result_free(result);
  spirv_mend_options_free(options);
  free(words);
  return is_done ? 0 : 1;
}
