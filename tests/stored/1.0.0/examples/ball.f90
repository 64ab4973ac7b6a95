! A host in Fortran. It integrates a falling ball itself, and Percuss adds the floor.
! Usage: fortran-host [ENDPOINT]
program ball
  use, intrinsic :: iso_fortran_env, only: real64
  use percuss
  implicit none

  character(*), parameter :: model = &
    'percuss: 1' // new_line('a') // &
    'host: {coupling: motion, method: constant-force}' // new_line('a') // &
    'nodes: [{name: ball, mass: 0, position: [0, 0, 1]}]' // new_line('a') // &
    'planes: [{name: floor, point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8}]'
  real(real64), parameter :: h = 1d-3, mass = 1, gravity(3) = [0d0, 0d0, -9.81d0]
  type(percuss_session) :: session
  character(256) :: endpoint
  real(real64), dimension(3, 1) :: x, v, next_x, next_v, force
  real(real64) :: apex
  logical :: converged
  integer :: step

  ! Without a `status` argument, a call that fails stops the program with its message.
  call get_command_argument(1, endpoint)
  call session%open(model, endpoint=endpoint)
  x = session%start_position
  v = session%start_velocity
  force = 0
  apex = 0
  do step = 1, 1000
    converged = .false.
    do while (.not. converged)
      next_v(:, 1) = v(:, 1) + h * (gravity + force(:, 1) / mass)
      next_x = x + h * (v + next_v) / 2
      call session%move(step, h, next_x, next_v, force, converged)
    end do
    x = next_x
    v = next_v
    if (v(3, 1) > 0) apex = max(apex, x(3, 1))
  end do
  call session%close()
  print '(a, f6.4, a)', 'rebound to ', apex, ' m; e squared is 0.64'
end program ball
