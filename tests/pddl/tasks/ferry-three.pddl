(define (problem three) (:domain ferry)
  (:objects red green blue - car north south isle - bank)
  (:init (moored north) (empty) (parked red north) (parked green south) (parked blue isle))
  (:goal (and (parked red south) (parked green isle))))
