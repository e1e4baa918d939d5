//! The signatures of OpenCL C's built-in functions.
//!
//! A program may overload the name of a built-in, so the name alone does not tell whose function it
//! is. A row lists names, the element types and vector lengths that they are generic over, and
//! parameter lists with `|` between them. A test holds the table to clang's `opencl-c.h`.
//!
//! | Parameter | Stands for |
//! |---|---|
//! | `T`, `S`, `U` | the row's element type; the signed and the unsigned integer of its width |
//! | `int`, `size`, ... | that type |
//! | `Tn`, `int4`, `Um` | a vector of the row's length, of 4, or of any length |
//! | `*T`, `*shared.T`, `*atomic.T` | a pointer; one that is not private; one to an `_Atomic` |
//! | `image` | an image whose coordinates have the row's length |
//! | `order`, `scope`, `sampler` | `memory_order`, `memory_scope`, `sampler_t` |
//! | `any`, `...` | one parameter of any type; any number of them |
//!
//! In a name, `{a,b}` is either word and `#` is the row's length, unless that is 1.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::overload::Element;
use super::overload::Element::{Float, Named, Signed, Unsigned, Void};
use super::overload::{Overload, Parameter};
use super::symbol;

type Elements = &'static [Element<'static>];

const NUMBERS: Elements = &[
    Signed(8),
    Signed(16),
    Signed(32),
    Signed(64),
    Unsigned(8),
    Unsigned(16),
    Unsigned(32),
    Unsigned(64),
    Float(16),
    Float(32),
    Float(64),
];
const SIGNED: Elements = NUMBERS.split_at(4).0;
const INTEGERS: Elements = NUMBERS.split_at(8).0;
const FLOATS: Elements = NUMBERS.split_at(8).1;
const INTS: Elements = &[Signed(32), Unsigned(32)];
const WORDS: Elements = &[Signed(32), Unsigned(32), Signed(64), Unsigned(64)];
const TEXELS: Elements = &[Signed(32), Unsigned(32), Float(16), Float(32)];
/// For a row that has no `T`.
const NONE: Elements = &[Void];

const SCALAR: &[u32] = &[1];
const VECTORS: &[u32] = &[2, 3, 4, 8, 16];
const ALL: &[u32] = &[1, 2, 3, 4, 8, 16];
const GEOMETRIC: &[u32] = &[1, 2, 3, 4];
const COORDINATES: &[u32] = &[1, 2, 4];

/// Names, element types, vector lengths and parameter lists.
type Row = (&'static str, Elements, &'static [u32], &'static str);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    // Work-items
    ("get_work_dim get_{global,local}_linear_id get_{max_,}sub_group_size get_{enqueued_,}num_sub_groups \
      get_sub_group_{id,local_id} get_sub_group_{eq,ge,gt,le,lt}_mask", NONE, SCALAR, "void"),
    ("get_{global,local}_{size,id} get_enqueued_local_size get_num_groups get_group_id get_global_offset",
        NONE, SCALAR, "uint"),

    // Conversions
    ("convert_{char,uchar,short,ushort,int,uint,long,ulong}#{,_sat}{,_rte,_rtz,_rtp,_rtn} \
      convert_{half,float,double}#{,_rte,_rtz,_rtp,_rtn}", NUMBERS, ALL, "Tn"),

    // Math, common, geometric and relational functions
    ("{a,}{cos,sin,tan}{,h,pi} cbrt ceil erf{,c} exp{,2,10,m1} fabs floor ilogb {l,t}gamma log{,2,10,1p,b} \
      rint round {r,}sqrt trunc degrees radians sign is{finite,inf,nan,normal} signbit \
      {half,native}_{cos,exp,exp2,exp10,log,log2,log10,recip,rsqrt,sin,sqrt,tan}", FLOATS, ALL, "Tn"),
    ("atan2{,pi} copysign fdim fmod hypot {max,min}mag nextafter pow{,r} remainder {half,native}_{divide,powr} \
      is{,not}equal is{greater,less}{,equal} islessgreater is{,un}ordered", FLOATS, ALL, "Tn Tn"),
    ("fma mad", FLOATS, ALL, "Tn Tn Tn"),
    ("fmax fmin", FLOATS, ALL, "Tn Tn | Tn T"),
    ("fract modf sincos", FLOATS, ALL, "Tn *Tn"),
    ("frexp lgamma_r", FLOATS, ALL, "Tn *intn"),
    ("remquo", FLOATS, ALL, "Tn Tn *intn"),
    ("ldexp", FLOATS, ALL, "Tn intn | Tn int"),
    ("pown rootn", FLOATS, ALL, "Tn intn"),
    ("nan", FLOATS, ALL, "Un"),
    ("mix", FLOATS, ALL, "Tn Tn Tn | Tn Tn T"),
    ("step", FLOATS, ALL, "Tn Tn | T Tn"),
    ("smoothstep", FLOATS, ALL, "Tn Tn Tn | T T Tn"),
    ("{fast_,}{length,normalize}", FLOATS, GEOMETRIC, "Tn"),
    ("dot {fast_,}distance", FLOATS, GEOMETRIC, "Tn Tn"),
    ("cross", FLOATS, &[3, 4], "Tn Tn"),
    ("max min", NUMBERS, ALL, "Tn Tn | Tn T"),
    ("clamp", NUMBERS, ALL, "Tn Tn Tn | Tn T T"),
    ("any all", SIGNED, ALL, "Tn"),
    ("bitselect", NUMBERS, ALL, "Tn Tn Tn"),
    ("select", NUMBERS, ALL, "Tn Tn Sn | Tn Tn Un"),
    ("shuffle", NUMBERS, VECTORS, "Tn Um"),
    ("shuffle2", NUMBERS, VECTORS, "Tn Tn Um"),

    // Integer functions
    ("abs clz ctz popcount bit_reverse", INTEGERS, ALL, "Tn"),
    ("abs_diff {add,sub}_sat {r,}hadd mul_hi rotate", INTEGERS, ALL, "Tn Tn"),
    ("mad_{hi,sat}", INTEGERS, ALL, "Tn Tn Tn"),
    ("upsample", INTEGERS, ALL, "Tn Un"),
    ("mul24", INTS, ALL, "Tn Tn"),
    ("mad24", INTS, ALL, "Tn Tn Tn"),
    ("bitfield_insert", INTEGERS, ALL, "Tn Tn uint uint"),
    ("bitfield_extract_{un,}signed", INTEGERS, ALL, "Tn uint uint"),
    ("dot", &[Signed(8), Unsigned(8)], &[4], "Tn Sn | Tn Un"),
    ("dot_acc_sat", NONE, SCALAR, "uchar4 uchar4 uint | uchar4 char4 int | char4 uchar4 int | char4 char4 int"),
    ("dot_4x8packed_{uu_uint,us_int,su_int,ss_int}", NONE, SCALAR, "uint uint"),
    ("dot_acc_sat_4x8packed_uu_uint", NONE, SCALAR, "uint uint uint"),
    ("dot_acc_sat_4x8packed_{us,su,ss}_int", NONE, SCALAR, "uint uint int"),

    // Memory
    ("vload#", NUMBERS, ALL, "size *T"),
    ("vstore#", NUMBERS, ALL, "Tn size *T"),
    ("vload{,a}_half#", NONE, ALL, "size *half"),
    ("vstore{,a}_half#{,_rte,_rtz,_rtp,_rtn}", FLOATS, ALL, "Tn size *half"),
    ("async_work_group_copy", NUMBERS, ALL, "*Tn *Tn size any"),
    ("async_work_group_strided_copy", NUMBERS, ALL, "*Tn *Tn size size any"),
    ("async_work_group_copy_{2D2D,3D3D}", NONE, SCALAR, "*void size *void ..."),
    ("wait_group_events", NONE, SCALAR, "int *any"),
    ("prefetch", NUMBERS, ALL, "*Tn size"),
    ("get_fence", NONE, SCALAR, "*void"),

    // Barriers and fences
    ("barrier {,read_,write_}mem_fence async_work_group_copy_fence", NONE, SCALAR, "uint"),
    ("{work,sub}_group_barrier", NONE, SCALAR, "uint | uint scope"),
    ("atomic_work_item_fence", NONE, SCALAR, "uint order scope"),

    // The atomics of OpenCL 1
    ("atomic_{add,sub,xchg,min,max,and,or,xor}", INTS, SCALAR, "*shared.T T"),
    ("atomic_{inc,dec}", INTS, SCALAR, "*shared.T"),
    ("atomic_cmpxchg", INTS, SCALAR, "*shared.T T T"),
    ("atom{,ic}_xchg", NONE, SCALAR, "*shared.float float"),
    ("atom_{add,sub,xchg,min,max,and,or,xor}", WORDS, SCALAR, "*shared.T T"),
    ("atom_{inc,dec}", WORDS, SCALAR, "*shared.T"),
    ("atom_cmpxchg", WORDS, SCALAR, "*shared.T T T"),

    // The atomics of OpenCL 2
    ("atomic_{init,store,exchange} atomic_fetch_{add,sub,min,max}", NUMBERS, SCALAR, "*atomic.T T"),
    ("atomic_{store,exchange}_explicit atomic_fetch_{add,sub,min,max}_explicit", NUMBERS, SCALAR,
        "*atomic.T T order | *atomic.T T order scope"),
    // Without `opencl-c.h`, clang declares the stored half as atomic too.
    ("atomic_store", NONE, SCALAR, "*atomic.half atomic.half"),
    ("atomic_store_explicit", NONE, SCALAR,
        "*atomic.half atomic.half order | *atomic.half atomic.half order scope"),
    ("atomic_fetch_{add,sub,min,max,and,or,xor}", INTEGERS, SCALAR, "*atomic.T S | *atomic.T U"),
    ("atomic_fetch_{add,sub,min,max,and,or,xor}_explicit", INTEGERS, SCALAR,
        "*atomic.T S order | *atomic.T U order | *atomic.T S order scope | *atomic.T U order scope"),
    ("atomic_load atomic_flag_{clear,test_and_set}", NUMBERS, SCALAR, "*atomic.T"),
    ("atomic_load_explicit atomic_flag_{clear,test_and_set}_explicit", NUMBERS, SCALAR,
        "*atomic.T order | *atomic.T order scope"),
    ("atomic_compare_exchange_{strong,weak}", NUMBERS, SCALAR, "*atomic.T *T T"),
    ("atomic_compare_exchange_{strong,weak}_explicit", NUMBERS, SCALAR,
        "*atomic.T *T T order order | *atomic.T *T T order order scope"),

    // Work-groups and sub-groups
    ("{work,sub}_group_{all,any} sub_group_non_uniform_{all,any} sub_group_ballot \
      {work_group,sub_group_non_uniform}_{reduce,scan_inclusive,scan_exclusive}_logical_{and,or,xor}",
        NONE, SCALAR, "int"),
    ("{work_group,sub_group,sub_group_non_uniform}_{reduce,scan_inclusive,scan_exclusive}_{add,mul,min,max} \
      sub_group_non_uniform_all_equal sub_group_broadcast_first", NUMBERS, SCALAR, "T"),
    ("{work_group,sub_group_non_uniform}_{reduce,scan_inclusive,scan_exclusive}_{and,or,xor}",
        INTEGERS, SCALAR, "T"),
    ("work_group_broadcast", NUMBERS, SCALAR, "T size | T size size | T size size size"),
    ("sub_group_{,non_uniform_}broadcast", NUMBERS, ALL, "Tn uint"),
    ("sub_group_shuffle{,_xor,_up,_down} sub_group_clustered_reduce_{add,mul,min,max,and,or,xor} \
      sub_group_clustered_reduce_logical_{and,or,xor}", NUMBERS, SCALAR, "T uint"),
    ("sub_group_rotate", NUMBERS, SCALAR, "T int"),
    ("sub_group_clustered_rotate", NUMBERS, SCALAR, "T int uint"),
    ("sub_group_elect", NONE, SCALAR, "void"),
    ("sub_group_inverse_ballot sub_group_ballot_{bit_count,inclusive_scan,exclusive_scan,find_lsb,find_msb}",
        NONE, SCALAR, "uint4"),
    ("sub_group_ballot_bit_extract", NONE, SCALAR, "uint4 uint"),

    // Images
    ("read_image{f,h,i,ui}", NONE, COORDINATES,
        "image intn | image intn int | image sampler intn | image sampler floatn \
         | image sampler floatn float | image sampler floatn floatn floatn | image sampler floatn floatm floatm \
         | image sampler floatn float float"),
    ("write_image{f,h,i,ui}", TEXELS, COORDINATES,
        "image intn T4 | image intn int T4 | image intn float | image intn int float"),
    ("get_image_{width,height,depth,dim,array_size,channel_order,channel_data_type,num_mip_levels,num_samples}",
        NONE, COORDINATES, "image"),

    // Device-side enqueue, pipes and clocks
    ("ndrange_1D", NONE, SCALAR, "size | size size | size size size"),
    ("ndrange_{2D,3D}", NONE, SCALAR, "*size | *size *size | *size *size *size"),
    ("get_default_queue create_user_event clock_read{,_hilo}_{device,work_group,sub_group}", NONE, SCALAR, "void"),
    ("{retain,release,is_valid}_event", NONE, SCALAR, "ocl_clkevent"),
    ("set_user_event_status", NONE, SCALAR, "ocl_clkevent int"),
    ("capture_event_profiling_info", NONE, SCALAR, "ocl_clkevent int *void"),
    ("enqueue_marker", NONE, SCALAR, "ocl_queue uint *any *any"),
    ("is_valid_reserve_id", NONE, SCALAR, "ocl_reserveid"),
];

const FAMILIES: [&str; 12] = [
    "atomic_",
    "atom_",
    "convert_",
    "work_group_",
    "sub_group_",
    "vload",
    "vstore",
    "read_image",
    "write_image",
    "get_image_",
    "ndrange_",
    "async_work_group_",
];

/// The prefix of Intel's built-ins. The table does not list them, so any such name counts as one.
const VENDOR: &str = "intel_";

/// The rows of each name, each with a vector length.
static BY_NAME: LazyLock<FxHashMap<String, Vec<(&Row, u32)>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<String, Vec<_>>::default();
    for row @ (names, _, lengths, _) in ROWS {
        for name in names.split(' ').flat_map(expand_braces) {
            for &lanes in *lengths {
                let length = if lanes == 1 { String::new() } else { lanes.to_string() };
                by_name.entry(name.replace('#', &length)).or_default().push((row, lanes));
            }
        }
    }
    by_name
});

fn expand_braces(pattern: &str) -> Vec<String> {
    let parts =
        pattern.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (words, tail))) = parts else { return vec![pattern.into()] };
    words.split(',').flat_map(|word| expand_braces(&format!("{head}{word}{tail}"))).collect()
}

/// Whether the identifier in a mangled name is that of a built-in.
pub(crate) fn has_built_in_name(symbol: &str) -> bool {
    symbol::unmangled(symbol).is_some_and(|name| BY_NAME.contains_key(name))
}

/// Whether it starts like that of a built-in, which is enough for some producers.
pub(crate) fn has_built_in_prefix(symbol: &str) -> bool {
    let mut prefixes = FAMILIES.iter().chain([&VENDOR]);
    symbol::unmangled(symbol).is_some_and(|name| prefixes.any(|it| name.starts_with(it)))
}

/// Whether OpenCL C has a function of exactly this mangled name's signature.
pub(crate) fn is_built_in(symbol: &str) -> bool {
    if symbol::unmangled(symbol).is_some_and(|name| name.starts_with(VENDOR)) {
        return true;
    }
    let Some(Overload { name, parameters }) = Overload::parse(symbol) else { return false };
    BY_NAME.get(name).into_iter().flatten().any(|&(&(_, elements, _, lists), lanes)| {
        let mut instances = elements.iter().map(|&element| Instance { element, lanes });
        instances.any(|it| lists.split('|').any(|list| it.takes(list, &parameters)))
    })
}

/// One choice of a row's element type and vector length.
struct Instance {
    element: Element<'static>,
    lanes: u32,
}

impl Instance {
    fn takes(&self, list: &str, parameters: &[Parameter]) -> bool {
        let mut parameters = parameters.iter();
        for expected in list.split_whitespace() {
            if expected == "..." {
                return true;
            }
            if !parameters.next().is_some_and(|&it| self.is_parameter(expected, it)) {
                return false;
            }
        }
        parameters.next().is_none()
    }

    fn is_parameter(&self, expected: &str, actual: Parameter) -> bool {
        let pointee = expected.strip_prefix('*');
        let ty = pointee.unwrap_or(expected);
        let (qualifier, ty) = ty.split_once('.').unwrap_or(("", ty));
        actual.is_pointer == pointee.is_some()
            && actual.is_atomic == (qualifier == "atomic")
            && (actual.has_address_space || qualifier != "shared")
            && self.is_type(ty, actual)
    }

    fn is_type(&self, expected: &str, actual: Parameter) -> bool {
        let is_named = |name| actual.element == Named(name);
        match expected {
            "any" => true,
            "void" => actual.element == Void,
            "size" => matches!(actual.element, Unsigned(32 | 64)) && actual.lanes == 1,
            "order" => is_named("memory_order"),
            "scope" => is_named("memory_scope"),
            "sampler" => is_named("ocl_sampler"),
            "image" => {
                matches!(actual.element, Named(name) if coordinates(name) == Some(self.lanes))
            }
            _ if expected.starts_with("ocl_") => is_named(expected),
            _ => {
                let element = expected.trim_end_matches(['n', 'm', '4']);
                let has_length = match &expected[element.len()..] {
                    "n" => actual.lanes == self.lanes,
                    "m" => actual.lanes > 1,
                    "4" => actual.lanes == 4,
                    _ => actual.lanes == 1,
                };
                has_length && self.element_named(element) == Some(actual.element)
            }
        }
    }

    fn element_named(&self, name: &str) -> Option<Element<'static>> {
        match name {
            "T" => Some(self.element),
            "S" => Some(Signed(self.element.bits())),
            "U" => Some(Unsigned(self.element.bits())),
            _ => Element::named(name),
        }
    }
}

/// The length of the vector that addresses a texel, from a name such as `ocl_image2d_array_ro`.
fn coordinates(image: &str) -> Option<u32> {
    let dimensions = image.strip_prefix("ocl_image")?.chars().next()?.to_digit(10)?;
    Some((dimensions + u32::from(image.contains("array"))).next_power_of_two())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_very_signature_is_a_built_in() {
        for (built_in, own) in [
            ("_Z3anyi", "_Z3anyj"),
            ("_Z13convert_floati", "_Z13convert_floatii"),
            ("_Z14convert_float4Dv4_i", "_Z14convert_float4Dv2_i"),
            ("_Z10atomic_maxPU3AS1Vii", "_Z10atomic_maxPU3AS1Vff"),
            ("_Z10atomic_addPU3AS3Vjj", "_Z10atomic_addPjj"),
            ("_Z11atomic_loadPU3AS4VU7_Atomici", "_Z11atomic_loadPU3AS4Vi"),
            ("_Z3minDv4_ff", "_Z3minDv4_fi"),
            ("_Z3minii", "_Z3minIiET_S0_S0_"),
            ("_Z11read_imagef14ocl_image2d_roDv2_i", "_Z11read_imagef14ocl_image2d_roDv2_f"),
        ] {
            assert!(is_built_in(built_in) && !is_built_in(own), "{built_in} {own}");
        }
    }
}
