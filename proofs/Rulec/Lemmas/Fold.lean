import Rulec.Check.Reduction
import Rulec.Lemmas.Definition

/-! A fold stays in its interval, and always has an arm. -/

namespace Rulec

namespace Fold

variable {f : Fold} {outer inner : Scope} {env : Env} {elements : List Env}

/-- What a fold's check establishes about its expressions. -/
structure Checked (f : Fold) (outer inner : Scope) : Prop where
  wellTyped : ∀ entry ∈ f.expressions outer inner, entry.1.wellTyped entry.2 = true ∧ entry.1.fits entry.2 = true
  typed : ∀ entry ∈ f.answers outer inner ++ f.stored.map (·, inner), (entry.1.type entry.2).defines f.type = true
  arms : ∀ element, inner.Holds element → (f.arms.lookup (element f.column)).isSome = true
  accumulatorFits : (f.accumulator outer inner).extent.fits = true
  fits : (f.static outer inner).extent.fits = true

/-- Each `allocate` in the fold gets arguments that it can take. -/
structure Allocates (f : Fold) (env : Env) (elements : List Env) : Prop where
  empty : f.empty.Allocates env
  exhausted : ∀ v, f.exhausted.Allocates (extend env [("held", v)])
  arms : ∀ element ∈ elements, ∀ e ∈ f.stopped ++ f.stored ++ f.keys, e.Allocates element

theorem checked (ok : f.check outer inner = .ok ()) : f.Checked outer inner := by
  rw [Fold.check] at ok; unpack ok
  obtain ⟨-, -, typed, ⟨fits, accumulatorFits, answerFits, -⟩, arms⟩ := ok
  simp only [Fold.wellTyped, Bool.and_eq_true, List.all_eq_true, Option.any_eq_true] at typed
  obtain ⟨⟨⟨⟨column, found, enum⟩, -⟩, typed⟩, keys⟩ := typed
  refine ⟨fun entry mem => ⟨?_, List.all_eq_true.mp fits entry mem⟩,
    fun entry mem => (typed entry mem).2, fun element holds => ?_, accumulatorFits, answerFits⟩
  · rw [expressions, List.map_append, ← List.append_assoc, List.mem_append] at mem
    rcases mem with mem | mem
    · exact (typed entry mem).1
    · obtain ⟨key, listed, rfl⟩ := List.mem_map.mp mem; exact (keys key listed).1
  · have ⟨holds, possible⟩ := holds _ _ found
    split at enum <;> try contradiction
    simp only [Scope.get, found, Option.getD_some] at arms
    simpa [possible] using List.all_eq_true.mp arms _ (Ty.mem_values holds.1 ‹_›)

theorem closing_holds (h : outer.Holds env) {v} (holds : (f.accumulator outer inner).Holds v) :
    (f.closing outer inner).Holds (extend env [("held", v)]) :=
  ForNames.extend (p := fun _ (s : Static) v => s.Holds v ∧ s.possible v = true) h [()]
    (fun _ => "held") (fun _ => f.accumulator outer inner)
    (fun _ => v) fun _ _ => ⟨holds, rfl⟩

theorem Checked.valid (c : f.Checked outer inner) {e : Expr} {scope} (mem : (e, scope) ∈ f.expressions outer inner)
    (shares : e.Allocates env) : e.Valid scope env :=
  Expr.valid_of (c.wellTyped _ mem).1 shares

theorem Checked.answer (c : f.Checked outer inner) {e scope} (mem : (e, scope) ∈ f.answers outer inner)
    (h : scope.Holds env) (shares : e.Allocates env) : (f.static outer inner).Holds (e.eval env) :=
  have holds := (c.valid (List.mem_append_left _ mem) shares).holds h
  ⟨Ty.admits_of_defines (c.typed _ (List.mem_append_left _ mem)) holds.1, fun q is =>
    (holds.2 q is).hullOf (List.mem_map_of_mem mem)⟩

theorem Checked.empty (c : f.Checked outer inner) (h : outer.Holds env) (shares : f.empty.Allocates env) :
    (f.accumulator outer inner).Holds (f.empty.eval env) :=
  have holds := (c.valid (.head _) shares).holds h
  ⟨Ty.admits_of_defines (c.typed (f.empty, outer) (.head _)) holds.1, fun q is => (holds.2 q is).hullOf (.head _)⟩

theorem Checked.stored (c : f.Checked outer inner) {e} (mem : e ∈ f.stored) (h : inner.Holds env)
    (shares : ∀ e ∈ f.stopped ++ f.stored ++ f.keys, e.Allocates env) :
    (f.accumulator outer inner).Holds (e.eval env) :=
  have holds := (c.valid (e := e) (by simp [expressions, mem]) (shares e (by simp [mem]))).holds h
  ⟨Ty.admits_of_defines (c.typed (e, inner) (by simp [mem])) holds.1, fun q is =>
    (holds.2 q is).hullOf (.tail _ (List.mem_map_of_mem mem))⟩

theorem Checked.loop (c : f.Checked outer inner) (h : outer.Holds env)
    (all : ∀ element ∈ elements, inner.Holds element) (shares : f.Allocates env elements) {taken kept}
    (took : ∀ v ∈ taken, (f.accumulator outer inner).Holds v)
    (keeps : ∀ entry ∈ kept, (f.accumulator outer inner).Holds entry.1) :
    f.loop env taken kept elements = .error .contradiction ∨ ∃ v, f.loop env taken kept elements = .ok v
        ∧ (f.static outer inner).Holds v := by
  obtain ⟨empty, exhausted, arms⟩ := shares
  have finish {taken : Option Value} {kept : Option (Value × Rat)}
      (took : ∀ v ∈ taken, (f.accumulator outer inner).Holds v)
      (keeps : ∀ entry ∈ kept, (f.accumulator outer inner).Holds entry.1) :
          (f.static outer inner).Holds (f.finish env taken kept) := by
    refine c.answer (.tail _ (.head _)) (closing_holds h ?_) (exhausted _)
    cases taken with
    | some v => exact took v rfl
    | none => cases kept with
      | some entry => exact keeps entry rfl
      | none => exact c.empty h empty
  induction elements generalizing taken kept with
  | nil => exact .inr ⟨_, rfl, finish took keeps⟩
  | cons element rest ih =>
    obtain ⟨holds, all⟩ := List.forall_mem_cons.mp all
    obtain ⟨shares, arms⟩ := List.forall_mem_cons.mp arms
    obtain ⟨arm, found⟩ := Option.isSome_iff_exists.mp (c.arms element holds)
    have mem := mem_of_lookup found
    cases arm <;> simp only [Fold.loop, found]
    case next => exact ih all took keeps arms
    case stop => exact .inr ⟨_, rfl, finish took keeps⟩
    case stopWith e =>
      have stops : e ∈ f.stopped := List.mem_filterMap.mpr ⟨_, mem, rfl⟩
      exact .inr ⟨_, rfl, c.answer (by simp [answers, stops]) holds (shares e (by simp [stops]))⟩
    case take unique e =>
      split
      · exact .inl rfl
      · refine ih all ?_ keeps arms
        rintro _ ⟨⟩
        cases taken with
        | some v => exact took v rfl
        | none => exact c.stored (List.mem_filterMap.mpr ⟨_, mem, rfl⟩) holds shares
    case keepMax e key =>
      refine ih all took ?_ arms
      split
      · rintro _ ⟨⟩; exact c.stored (List.mem_filterMap.mpr ⟨_, mem, rfl⟩) holds shares
      · exact keeps

theorem Checked.values (c : f.Checked outer inner) (h : outer.Holds env)
    (all : ∀ element ∈ elements, inner.Holds element) (shares : f.Allocates env elements) :
    (Reduction.fold f).result env elements = .error .contradiction
      ∨ ∃ v, (Reduction.fold f).result env elements = .ok v ∧ (f.static outer inner).Holds v := by
  rw [Reduction.result]
  split
  · exact .inr ⟨_, rfl, c.answer (.head _) h shares.empty⟩
  · exact c.loop h all shares (by simp) (by simp)

theorem Checked.safe (c : f.Checked outer inner) (h : outer.Holds env) (all : ∀ element ∈ elements, inner.Holds element)
    (shares : f.Allocates env elements) : f.Safe outer inner env elements :=
  have safe {e : Expr} {scope env} (mem : (e, scope) ∈ f.expressions outer inner) (h : scope.Holds env)
      (shares : e.Allocates env) : e.Safe scope env :=
    (c.valid mem shares).safe h (c.wellTyped _ mem).2
  { empty := ⟨safe (.head _) h shares.empty, (c.empty h shares.empty).stores c.accumulatorFits⟩
    arms := fun element mem e listed => safe (List.mem_cons_of_mem _ (List.mem_cons_of_mem _ (by simpa using listed)))
      (all element mem) (shares.arms element mem e listed)
    stored := fun element mem _ listed =>
      (c.stored listed (all element mem) (shares.arms element mem)).stores c.accumulatorFits
    exhausted := fun v holds => safe (.tail _ (.head _)) (closing_holds h holds) (shares.exhausted v) }

theorem mem_arms {e} (mem : e ∈ f.stopped ++ f.stored ++ f.keys) : e ∈ f.arms.flatMap (·.2.expressions) := by
  simp only [stopped, stored, keys, List.mem_append, List.mem_filterMap] at mem
  rcases mem with (⟨⟨v, arm⟩, mem, is⟩ | ⟨⟨v, arm⟩, mem, is⟩) | ⟨⟨v, arm⟩, mem, is⟩
  all_goals exact List.mem_flatMap.mpr ⟨_, mem, by cases arm <;> cases is <;> simp [Arm.expressions]⟩

end Fold

/-! ### `allocate` in a fold -/

variable [Strings] {slots : Slots} {env : Env} {m : Model} {P : Assignment → Prop}

theorem checkAllocations_sound {ev first all t c s} (state : State slots m env P)
    (ok : checkAllocations slots m ev first all = .ok ()) (mem : (t, c, s) ∈ all) :
    "held" ∉ [t, c, s] ∧ CanAllocate (env t).number (env c).number (env s).number := by
  obtain ⟨k, found⟩ := List.getElem?_of_mem mem
  rw [checkAllocations] at ok; unpack ok
  obtain ⟨⟨free, typed⟩, ok⟩ := ok ((t, c, s), k) (List.mem_zipIdx_iff_getElem?.mpr found)
  exact ⟨free, checkAllocation_sound state ok typed⟩

theorem Fold.allocates {f : Fold} {c inner innerModel elements Q}
    (ok : (Reduction.fold f).checkAllocations c slots inner m innerModel = .ok ())
    (whole : c.lacksEvidence (.fold f) = false)
    (state : State slots m env P) (each : ∀ element ∈ elements, State inner innerModel element Q) :
    f.Allocates env elements := by
  rw [Reduction.checkAllocations, whole, if_neg Bool.false_ne_true] at ok; unpack ok
  refine ⟨fun t c s mem => (checkAllocations_sound state ok.2 (List.mem_append_left _ mem)).2, fun v t c s mem => ?_,
    fun element listed e inArm t c s mem =>
      (checkAllocations_sound (each element listed) ok.1 (List.mem_flatMap.mpr ⟨e, mem_arms inArm, mem⟩)).2⟩
  obtain ⟨free, can⟩ := checkAllocations_sound state ok.2 (List.mem_append_right _ mem)
  have same x (mem : x ∈ [t, c, s]) : extend env [("held", v)] x = env x := by
    simp [extend, List.lookup, beq_false_of_ne fun is : x = "held" => free (is ▸ mem)]
  rwa [same t (by simp), same c (by simp), same s (by simp)]

end Rulec
