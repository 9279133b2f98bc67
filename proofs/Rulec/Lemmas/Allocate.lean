import Rulec.Lemmas.Numbers

/-! The integers that generated code computes for `allocate` fit int64, and give its value. -/

namespace Rulec

/-- A product that fits int64 still fits with a smaller factor. -/
theorem fits_of_factor_le {x p n : Int} (nonneg : 0 ≤ p) (le : p ≤ n)
    (low : -int64Max ≤ (x * n : Int)) (high : (x * n : Int) ≤ int64Max) : FitsInt64 (x * p : Int) 1 := by
  have limit : int64Max = (9223372036854775807 : Int) := by decide +kernel
  refine ⟨x * p, Rat.mul_one _, ?_⟩
  simp only [limit, ← Rat.intCast_neg, Rat.intCast_le_intCast] at low high ⊢
  rcases Int.le_total 0 x with sign | sign
  · have := Int.mul_le_mul_of_nonneg_left le sign
    have := Int.mul_nonneg sign nonneg
    omega
  · have := Int.mul_le_mul_of_nonpos_left sign le
    have := Int.mul_nonpos_of_nonpos_of_nonneg sign nonneg
    omega

theorem num_le_of_mul_eq {q : Rat} {m n : Nat} (pos : 0 < m) (is : q * m = n) : 0 ≤ q.num ∧ q.num ≤ n := by
  have : q = mkRat n m := by
    rw [Rat.mkRat_eq_div, Rat.intCast_natCast, ← is, Rat.mul_div_cancel (Rat.ne_of_gt (Rat.natCast_pos.mpr pos))]
  rw [this, Rat.num_mkRat, if_neg (by omega)]
  exact ⟨Int.ediv_nonneg (by omega) (by omega), Int.ediv_le_self _ (by omega)⟩

theorem IsStepAt.scale_pos {step scale} : IsStepAt step scale → 0 < scale
  | ⟨n, pos, is⟩ => Nat.pos_of_ne_zero fun zero => by
    have := Rat.natCast_pos.mpr pos
    simp [← is, zero] at this

theorem ProductsFit.of_product {total part : Rat} {A B D : Nat} (fits : FitsInt64 (total * part) (A * B.lcm D)) :
    ProductsFit total part A B D := by
  rintro t c x y z rfl rfl onA onB onD
  have lcm := Nat.lcm_pos onB.scale_pos onD.scale_pos
  have posA := onA.scale_pos
  obtain ⟨⟨a, posa, isA⟩, ⟨b, posb, isB⟩, d, posd, isD⟩ := And.intro onA (And.intro onB onD)
  obtain ⟨e, viaB⟩ := Nat.dvd_lcm_left B D
  obtain ⟨f, viaD⟩ := Nat.dvd_lcm_right B D
  have pose : 0 < e := Nat.pos_of_mul_pos_left (viaB ▸ lcm)
  have posf : 0 < f := Nat.pos_of_mul_pos_left (viaD ▸ lcm)
  have same : (B : Rat) * e = D * f := by rw [← Rat.natCast_mul, ← Rat.natCast_mul, ← viaB, ← viaD]
  have nonzero : z ≠ 0 := fun zero => by have := Rat.natCast_pos.mpr posd; simp [← isD, zero] at this
  -- The ratio is `a * b * e` over a whole number, and the checked product is the counts times `a * b * e`.
  have ratio : allocateRatio x y z * (A * d * f : Nat) = (a * b * e : Nat) := by
    have cancel := Rat.div_mul_cancel (a := x * y) nonzero
    simp only [allocateRatio, Rat.natCast_mul, ← isA, ← isB, ← isD]
    generalize x * y / z = r at cancel
    grind
  have ⟨nonneg, le⟩ := num_le_of_mul_eq (Nat.mul_pos (Nat.mul_pos posA posd) posf) ratio
  obtain ⟨n, is, low, high⟩ := fits
  have product : (n : Rat) = (t * c * (a * b * e : Nat) : Int) := by
    simp only [← is, viaB, Rat.intCast_mul, Rat.intCast_natCast, Rat.natCast_mul, ← isA, ← isB]
    grind
  rw [product] at low high
  have one : (1 : Int) ≤ (a * b * e : Nat) := Int.ofNat_le.mpr (Nat.mul_pos (Nat.mul_pos posa posb) pose)
  exact ⟨Int.mul_one (t * c) ▸ fits_of_factor_le (by decide) one low high, fits_of_factor_le nonneg le low high⟩

theorem floor_int_div {n m : Int} (pos : 0 < m) : ((n : Rat) / m).floor = n / m := by
  have both (k : Int) : k ≤ ((n : Rat) / m).floor ↔ k ≤ n / m := by
    rw [le_floor_div (Rat.intCast_pos.mpr pos), ← Rat.intCast_mul, Rat.intCast_le_intCast, Int.le_ediv_iff_mul_le pos]
  exact Int.le_antisymm ((both _).mp (Int.le_refl _)) ((both _).mpr (Int.le_refl _))

theorem allocate_counts (t c : Int) {s : Int} (x y : Rat) {z : Rat} (pos : 0 < s) (step : 0 < z) :
    t * c * (allocateRatio x y z).num / s / (allocateRatio x y z).den = allocate (t * x) (c * y) (s * z) := by
  have cancel : allocateRatio x y z * z = x * y := Rat.div_mul_cancel (Rat.ne_of_gt step)
  generalize allocateRatio x y z = r at cancel
  have den : (0 : Rat) < r.den := Rat.natCast_pos.mpr r.den_pos
  have num : r * r.den = r.num := by
    conv => lhs; lhs; rw [← r.mkRat_self, Rat.mkRat_eq_div]
    exact Rat.div_mul_cancel (Rat.ne_of_gt den)
  have whole : (0 : Rat) < s := Rat.intCast_pos.mpr pos
  rw [Int.ediv_ediv_of_nonneg (Int.le_of_lt pos), allocate,
    ← floor_int_div (Int.mul_pos pos (Int.natCast_pos.mpr r.den_pos))]
  simp only [Rat.intCast_mul, Rat.intCast_natCast, ← num]
  congr 1
  grind

end Rulec
