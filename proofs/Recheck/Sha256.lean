/-! SHA-256, as in FIPS 180-4. -/

namespace Recheck.Sha256

def primes : List Nat := (List.range 312).filter fun n => 2 ≤ n && (List.range n).all fun d => d < 2 || n % d ≠ 0

/-- The first 32 bits of the fraction of the `k`-th root of `p`. -/
def rootBits (k p : Nat) : UInt32 :=
  .ofNat <| (List.range 36).foldr (init := 0) fun bit root =>
    if (root + 2 ^ bit) ^ k ≤ p * 2 ^ (32 * k) then root + 2 ^ bit else root

def roundConstants : Array UInt32 := (primes.map (rootBits 3)).toArray

def initial : Array UInt32 := ((primes.take 8).map (rootBits 2)).toArray

@[inline] def rotate (x n : UInt32) : UInt32 := x >>> n ||| x <<< (32 - n)

def schedule (bytes : ByteArray) (start : Nat) : Array UInt32 := Id.run do
  let mut w : Array UInt32 := .emptyWithCapacity 64
  for i in [0:16] do
    let byte (k : Nat) := bytes[start + 4 * i + k]!.toUInt32
    w := w.push (byte 0 <<< 24 ||| byte 1 <<< 16 ||| byte 2 <<< 8 ||| byte 3)
  for i in [16:64] do
    let (x, y) := (w[i - 15]!, w[i - 2]!)
    w := w.push (w[i - 16]! + (rotate x 7 ^^^ rotate x 18 ^^^ x >>> 3) + w[i - 7]! +
      (rotate y 17 ^^^ rotate y 19 ^^^ y >>> 10))
  return w

def rounds (w : Array UInt32) (a b c d e f g h : UInt32) : Nat → Array UInt32
  | 0 => #[a, b, c, d, e, f, g, h]
  | left + 1 =>
    let i := 63 - left
    let t := h + (rotate e 6 ^^^ rotate e 11 ^^^ rotate e 25) + (e &&& f ^^^ ~~~e &&& g) + roundConstants[i]! + w[i]!
    let u := (rotate a 2 ^^^ rotate a 13 ^^^ rotate a 22) + (a &&& b ^^^ a &&& c ^^^ b &&& c)
    rounds w (t + u) a b c (d + t) e f g left

def pad (bytes : ByteArray) : ByteArray :=
  let length := (List.range 8).reverse.map fun k => UInt8.ofNat (8 * bytes.size / 256 ^ k)
  bytes ++ (0x80 :: List.replicate (63 - (bytes.size + 8) % 64) 0 ++ length).toByteArray

def hex (bytes : ByteArray) : String := Id.run do
  let padded := pad bytes
  let mut s := initial
  for block in [0:padded.size / 64] do
    s := s.zipWith (· + ·) (rounds (schedule padded (64 * block)) s[0]! s[1]! s[2]! s[3]! s[4]! s[5]! s[6]! s[7]! 64)
  return String.join (s.toList.map (·.toBitVec.toHex))

end Recheck.Sha256
