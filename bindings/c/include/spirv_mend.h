// spirv-mend: lowers the LLVM intrinsics in a SPIR-V module, and mends what producers get wrong.
//
// Every function may be called from any thread. Threads may share options and results, as long as
// none of them sets or frees what another one uses. Strings are UTF-8 and end in a zero byte.
// Every pointer may be null: that gives an error or an empty answer, unless a meaning is stated.
//
// cbindgen writes this file from bindings/c/src. `BLESS=1 cargo test -p spirv-mend-c` renews it.

#ifndef SPIRV_MEND_H
#define SPIRV_MEND_H

#include <stddef.h>
#include <stdint.h>

// How a call ended. Later versions may add values; all but `SPIRV_MEND_STATUS_OK` are failures.
typedef enum SpirvMendStatus {
  // It worked. There may be warnings.
  SPIRV_MEND_STATUS_OK = 0,
  // The words are not a whole SPIR-V module.
  SPIRV_MEND_STATUS_MALFORMED = 1,
  // The module holds something that cannot be lowered.
  SPIRV_MEND_STATUS_UNSUPPORTED = 2,
  // The module has a fault that remains.
  SPIRV_MEND_STATUS_INVALID = 3,
  // A rewrite made a valid module invalid.
  SPIRV_MEND_STATUS_REWRITE = 4,
  // An argument or an option makes no sense.
  SPIRV_MEND_STATUS_USAGE = 5,
  // spirv-val is missing, or did not work.
  SPIRV_MEND_STATUS_TOOL = 6,
  // spirv-mend has a bug. Please report it.
  SPIRV_MEND_STATUS_INTERNAL = 7,
} SpirvMendStatus;

// The options and your own rules. They have the names and the defaults of the command line's.
typedef struct SpirvMendOptions SpirvMendOptions;

// The outcome of one call. It owns all that its functions return.
typedef struct SpirvMendResult SpirvMendResult;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library, such as `0.1.0`.
const char *spirv_mend_version(void);

// The default options. Release them with `spirv_mend_options_free`.
struct SpirvMendOptions *spirv_mend_options_new(void);

// Does what `--NAME VALUE` does on the command line. Call it once for each value of a list.
//
// | Name | Value |
// |---|---|
// | `erase`, `keep`, `trap-on` | The name of an intrinsic or an import |
// | `fold`, `rename` | `NAME=CONSTANT`, `OLD=NEW` |
// | `expand` | `copy-memory-sized`, `extended-arithmetic` or `integer-widths` |
// | `strip` | `hints`, `nonsemantic` or `debug` |
// | `math`, `trap` | `opencl` or `hipstdpar`; `report`, `stop` or `unreachable` |
// | `no-repair` | The name of a repair, or `all` |
// | `max-version`, `lower-version` | `1.0` to `1.6` |
// | `forbid` | A capability or an extension |
// | `validate` | `strict`, `new`, or `off`, with which no process is started |
// | `spirv-val`, `target-env`, `spirv-val-timeout` | A program, an environment, seconds |
//
// After a failure, every call with these options fails, and its result tells the reason.
//
// # Safety
//
// `name` and `value` must end in a zero byte.
enum SpirvMendStatus spirv_mend_options_set(struct SpirvMendOptions *options,
                                            const char *name,
                                            const char *value);

// Releases options. Results that were made with them stay valid.
void spirv_mend_options_free(struct SpirvMendOptions *options);

// Lowers the markers of a module and mends its defects, as `spirv-mend fix` does.
//
// Null `options` are the defaults, with which spirv-val judges the result if it can be found. The
// result is never null. Release it with `spirv_mend_result_free`.
//
// # Safety
//
// `words` must point to `word_count` words, which may be in either byte order.
struct SpirvMendResult *spirv_mend_fix(const uint32_t *words,
                                       size_t word_count,
                                       const struct SpirvMendOptions *options);

// Finds every fault of a module, as `spirv-mend check` does. If one is an error, the status is
// `SPIRV_MEND_STATUS_INVALID`.
//
// It needs spirv-val, unless the option `validate` is `off`. The rest is as for `spirv_mend_fix`.
//
// # Safety
//
// `words` must point to `word_count` words, which may be in either byte order.
struct SpirvMendResult *spirv_mend_check(const uint32_t *words,
                                         size_t word_count,
                                         const struct SpirvMendOptions *options);

// How the call ended.
enum SpirvMendStatus spirv_mend_result_status(const struct SpirvMendResult *result);

// The mended module, in the byte order of the input. Null unless `spirv_mend_fix` succeeded.
const uint32_t *spirv_mend_result_words(const struct SpirvMendResult *result);

// The number of those words.
size_t spirv_mend_result_word_count(const struct SpirvMendResult *result);

// The errors and warnings for a reader, and what `spirv_mend_fix` did. It is never null, has no
// newline at its end, and is safe to show in a terminal.
const char *spirv_mend_result_text(const struct SpirvMendResult *result);

// The same as the command line's JSON report, in schema 1. It is never null.
const char *spirv_mend_result_json(const struct SpirvMendResult *result);

// Releases a result, with its words and its strings.
void spirv_mend_result_free(struct SpirvMendResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPIRV_MEND_H */
