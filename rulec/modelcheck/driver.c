/* What CBMC starts at: the runtime and the imports of the module that wasm2c wrote.
 * MEMORY_BYTES is defined on the command line. A `main` that calls RUN is added at the end. */

#define WASM_RT_USE_MMAP 0
#define WASM_RT_NONCONFORMING_UNCHECKED_STACK_EXHAUSTION 1
#define NDEBUG
#include "wasm-rt.h"

/* Loads and stores go byte by byte. CBMC follows no constant through `memcpy`, so a pointer or a
 * length that has been in memory would be unknown to it, and every loop unwound in full. */
#define EACH_BYTE(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define GET(i) if (size > i) value |= (uint64_t)((const uint8_t*)from)[i] << 8 * i;
#define PUT(i) if (size > i) ((uint8_t*)to)[i] = ((const uint8_t*)from)[i];
#define DEFINE_COPY(name, type)                               \
  static void name(void* to, const void* from, size_t size) { \
    uint64_t value = 0;                                       \
    EACH_BYTE(GET)                                            \
    *(type*)to = (type)value;                                 \
  }
DEFINE_COPY(copy_32, uint32_t)
DEFINE_COPY(copy_64, uint64_t)

static void copy_bytes(void* to, const void* from, size_t size) {
  if (size > 8) {
    memcpy(to, from, size);
  } else {
    EACH_BYTE(PUT)
  }
}

#undef wasm_rt_memcpy
#define wasm_rt_memcpy(to, from, size) \
  _Generic((to), uint32_t*: copy_32, uint64_t*: copy_64, default: copy_bytes)(to, from, size)
#include "checked.c"

static u8 memory[MEMORY_BYTES];
static w2c_harnesses instance;
s64 nondet_s64(void);

static void fail(void) {
  __CPROVER_assert(0, "panic");
  __CPROVER_assume(0);
}

void wasm_rt_trap(wasm_rt_trap_t trap) { fail(); }
void w2c_env_fail(struct w2c_env* env) { fail(); }
void w2c_env_discard(struct w2c_env* env) { __CPROVER_assume(0); }

u64 w2c_env_draw(struct w2c_env* env) {
  s64 drawn = nondet_s64();
  return drawn;
}

void wasm_rt_allocate_memory(wasm_rt_memory_t* made, u64 pages, u64 most, bool is64) {
  made->data = memory;
  made->size = MEMORY_BYTES;
}

/* The linker always makes a table of functions, although the harnesses call through none. */
void wasm_rt_allocate_funcref_table(wasm_rt_funcref_table_t* made, u32 size, u32 most) {
  static wasm_rt_funcref_t only_null;
  __CPROVER_assert(size == 1, "no function is called through a pointer");
  made->data = &only_null;
  made->size = 1;
}

u32 w2c_env_memcmp(struct w2c_env* env, u32 left, u32 right, u32 length) {
  for (u32 i = 0; i < length; i++) {
    int difference = (int)i32_load8_u(&instance.w2c_memory, (u64)left + i) -
                     (int)i32_load8_u(&instance.w2c_memory, (u64)right + i);
    if (difference) return difference;
  }
  return 0;
}

u32 w2c_env_memcpy(struct w2c_env* env, u32 to, u32 from, u32 length) {
  for (u32 i = 0; i < length; i++)
    i32_store8(&instance.w2c_memory, (u64)to + i, i32_load8_u(&instance.w2c_memory, (u64)from + i));
  return to;
}

/* The last assertion must fail: else no input meets the harness's assumptions. */
#define RUN(index)                          \
  if (nondet_s64()) {                       \
    w2c_harnesses_entry_##index(&instance); \
    __CPROVER_assert(0, "end " #index);     \
    return 0;                               \
  }

